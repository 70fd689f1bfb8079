import { useApi } from '../data/queries.ts';
import type { Plan } from '../data/types.ts';

/** A batch's first row and its longest, as they would be made. */
export function Stills({ run, plan }: { run: string; plan: Plan }) {
  const enabled = plan.stills.length > 0;
  const { data, error } = useApi('getPlanStills', { run, planHash: plan.hash }, { immutable: true, enabled });
  if (!enabled) return null;
  if (error) return <small>The stills could not be drawn.</small>;
  return (
    <div className="stills row">
      {data?.map(({ row, url }, index) => (
        <figure key={url + row}>
          <img src={url} alt={`A still of ${row}`} />
          <figcaption>
            <small>{`${index === 0 ? 'First' : 'Longest'}: ${row}`}</small>
          </figcaption>
        </figure>
      ))}
    </div>
  );
}

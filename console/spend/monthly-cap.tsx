import { count } from '../../domain/words.ts';
import { useApi } from '../data/queries.ts';
import { number } from '../ui/format.ts';
import { Section } from '../ui/page.tsx';
import { ChangeCap } from './remedy.tsx';

export function MonthlyCap() {
  const { data } = useApi('getMonthlyUse', {}, { live: true });
  if (!data) return null;
  const { used, cap } = data;
  const about =
    cap === null
      ? `${count(used, 'credit')} held or spent. There is no monthly cap.`
      : `${number(used)} of the cap of ${count(cap, 'credit')} held or spent, which leaves ${number(Math.max(0, cap - used))}.`;
  return (
    <Section title="This month (UTC)" about={about} actions={<ChangeCap />}>
      {cap !== null && <progress className="cap" aria-label="The monthly cap" max={cap} value={used} />}
    </Section>
  );
}

import { useRead } from '../data/read.ts';

interface SuggestionsProps {
  project: string;
  /** Changes with the project's revision and its finished turns. */
  version: unknown;
  onChoose(request: string): void;
}

export function Suggestions({ project, version, onChoose }: SuggestionsProps) {
  const requests = useRead('suggestRequests', { project }, { version, fixed: true }).data;
  return (
    <fieldset className="row" aria-label="Suggestions">
      {requests?.map((request) => (
        <button key={request} type="button" className="chip" onClick={() => onChoose(request)}>
          <span className="cut">{request}</span>
        </button>
      ))}
    </fieldset>
  );
}

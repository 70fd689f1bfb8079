import { useApi } from '../data/queries.ts';
import { Chip } from '../ui/button.tsx';

interface SuggestionsProps {
  project: string;
  /** Changes with the project's revision and its finished turns. */
  version: unknown;
  onChoose(request: string): void;
}

export function Suggestions({ project, version, onChoose }: SuggestionsProps) {
  const requests = useApi('suggestRequests', { project }, { version, immutable: true }).data;
  return (
    <fieldset className="row" aria-label="Suggestions">
      {requests?.map((request) => (
        <Chip key={request} onClick={() => onChoose(request)}>
          <span className="truncate">{request}</span>
        </Chip>
      ))}
    </fieldset>
  );
}

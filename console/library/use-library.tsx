import { SearchX } from 'lucide-react';
import { useState } from 'react';
import { LIMITS } from '../../domain/limits.ts';
import { usePagedApi } from '../data/queries.ts';
import { EmptyState } from '../ui/states.tsx';
import { EmptyLibrary } from './asset-text.tsx';

/** The library's files, with the box that searches them and what to show if there are none. */
export function useLibrary() {
  const [search, setSearch] = useState('');
  const searchBox = (
    <input
      type="search"
      className="library-search"
      aria-label="Search the library"
      placeholder="Search names and prompts"
      maxLength={LIMITS.nameCharacters}
      onChange={({ target }) => setSearch(target.value.trim())}
    />
  );
  const empty = search ? <EmptyState icon={SearchX} title="No file has those words" /> : <EmptyLibrary />;
  return { ...usePagedApi('listAssets', { search }, 'id'), searchBox, empty };
}

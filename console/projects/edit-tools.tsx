import { ArrowLeft, ArrowLeftToLine, ArrowRight, ArrowRightToLine, Scissors, Trash2, Undo2 } from 'lucide-react';
import { useMemo } from 'react';
import { useHasRole } from '../data/session.ts';
import type { Timeline } from '../data/types.ts';
import { Button } from '../ui/button.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import { usePlayhead, useSelection } from './editor-state.tsx';
import { type Edit, endOf, itemsWithIds, nudge, remove, resize, split } from './edits.ts';
import type { Draft } from './use-draft.ts';

/** Buttons and shortcuts for every edit that dragging can make. */
export function EditTools({ timeline, draft }: { timeline: Timeline; draft: Draft }) {
  const { selection, select } = useSelection();
  const at = usePlayhead();
  const canEdit = useHasRole('editor');
  const items = useMemo(() => itemsWithIds(timeline, selection), [timeline, selection]);
  const one = items.length === 1 ? items[0] : undefined;
  const awayFrom = (edge: number) => Math.abs(at - edge) * timeline.fps > 0.5;
  const trimStart = one && at < endOf(one) && awayFrom(one.start) && resize(one, 'start', one.start - at);
  const trimEnd = one && at > one.start && awayFrom(endOf(one)) && resize(one, 'end', at - endOf(one));
  const cut = one && one.start < at && at < endOf(one) && split(one, at);
  const applying = (edit: Edit | false | undefined) => (edit ? () => draft.edit(edit) : undefined);
  const undo = draft.steps.length > 0 ? draft.undo : undefined;

  const tools = [
    { key: '[', icon: ArrowRightToLine, name: 'Move the start to the playhead', onClick: applying(trimStart) },
    { key: ']', icon: ArrowLeftToLine, name: 'Move the end to the playhead', onClick: applying(trimEnd) },
    { key: 's', icon: Scissors, name: 'Split at the playhead', onClick: applying(cut) },
    { key: ',', icon: ArrowLeft, name: 'Move earlier', onClick: applying(one && nudge(timeline, one, -1)) },
    { key: '.', icon: ArrowRight, name: 'Move later', onClick: applying(one && nudge(timeline, one, 1)) },
    { key: 'Delete', icon: Trash2, name: 'Delete', onClick: applying(items.length > 0 && remove(items)) },
    { key: 'mod+z', icon: Undo2, name: 'Take back the last edit', onClick: undo },
  ];
  const keys = canEdit ? Object.fromEntries(tools.map(({ key, onClick }) => [key, onClick])) : {};
  useShortcuts({ ...keys, Backspace: keys.Delete, Escape: () => select([]) });

  return tools.map(({ key, icon, name, onClick }) => (
    <Button
      key={key}
      tone="quiet"
      icon={icon}
      needs="editor"
      label={`${name} (${key.replace('mod+', 'Ctrl ')})`}
      disabled={!onClick}
      onClick={onClick}
    />
  ));
}

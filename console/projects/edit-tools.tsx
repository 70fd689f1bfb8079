import { ArrowLeft, ArrowLeftToLine, ArrowRight, ArrowRightToLine, Scissors, Trash2, Undo2 } from 'lucide-react';
import { useMemo } from 'react';
import { useMay } from '../data/session.ts';
import type { Timeline } from '../data/types.ts';
import { Button } from '../ui/button.tsx';
import { useShortcuts } from '../ui/shortcuts.ts';
import type { Draft } from './draft.ts';
import { type Edit, endOf, itemsAmong, nudged, remove, resize, split } from './edits.ts';
import { usePlayhead, useSelection } from './focus.tsx';

/** Whatever a drag can do, a button and a key can do too. */
export function EditTools({ timeline, draft }: { timeline: Timeline; draft: Draft }) {
  const { selection, select } = useSelection();
  const at = usePlayhead();
  const mayEdit = useMay('editor');
  const items = useMemo(() => itemsAmong(timeline, selection), [timeline, selection]);
  const one = items.length === 1 ? items[0] : undefined;
  const under = one && one.start < at && at < endOf(one) ? one : undefined;
  const isApart = (one: number, other: number) => Math.abs(one - other) * timeline.fps > 0.5;
  const making = (edit: Edit | undefined) => edit && (() => draft.edit(edit));

  const tools = [
    {
      key: '[',
      icon: ArrowRightToLine,
      name: 'Move the start to the playhead',
      use: making(one && at < endOf(one) && isApart(at, one.start) ? resize(one, 'start', one.start - at) : undefined),
    },
    {
      key: ']',
      icon: ArrowLeftToLine,
      name: 'Move the end to the playhead',
      use: making(one && at > one.start && isApart(at, endOf(one)) ? resize(one, 'end', at - endOf(one)) : undefined),
    },
    { key: 's', icon: Scissors, name: 'Split at the playhead', use: making(under && split(under, at)) },
    { key: ',', icon: ArrowLeft, name: 'Move earlier', use: making(one && nudged(timeline, one, -1)) },
    { key: '.', icon: ArrowRight, name: 'Move later', use: making(one && nudged(timeline, one, 1)) },
    { key: 'Delete', icon: Trash2, name: 'Delete', use: making(items.length > 0 ? remove(items) : undefined) },
    {
      key: 'mod+z',
      icon: Undo2,
      name: 'Take back the last edit',
      use: draft.steps.length > 0 ? draft.takeBack : undefined,
    },
  ];
  const keys = mayEdit ? Object.fromEntries(tools.map(({ key, use }) => [key, use])) : {};
  useShortcuts({ ...keys, Backspace: keys.Delete, Escape: () => select([]) });

  return tools.map(({ key, icon, name, use }) => (
    <Button
      key={key}
      tone="quiet"
      icon={icon}
      needs="editor"
      hint={`${name} (${key.replace('mod+', 'Ctrl ')})`}
      disabled={!use}
      onClick={use}
    />
  ));
}

import type { InputOf, OutputOf } from '../../client/http.ts';
import type { Stored } from '../data/local-storage.ts';
import { randomId } from '../data/repeatable-writes.ts';
import type { Edit } from './edits.ts';

export type Preview = OutputOf<'previewEdits'>;

/** An edit, with what it did when it was made. */
export type MadeEdit = Edit & Preview['applied'][number];

export interface Unsaved {
  /** The revision that the edits are shown on. */
  base: number;
  edits: MadeEdit[];
}

export const toInput = (edits: (Edit & { id: string; digest?: string })[]) =>
  edits.map(({ id, tool, input, digest }) => ({ id, tool, input, digest }));

interface Server {
  preview(revision: number, edits: ReturnType<typeof toInput>): Promise<Preview>;
  save(input: Omit<InputOf<'saveEdits'>, 'project'>): Promise<OutputOf<'saveEdits'>>;
}

/** All that changes a project's unsaved edits. Each reads them afresh, since another tab may have changed them. */
export function unsavedEdits(stored: Stored<Unsaved>, server: Server) {
  const keep = (base: number, edits: MadeEdit[]) => stored.set(edits.length > 0 ? { base, edits } : null);
  const current = () => stored.get()?.edits ?? [];

  return {
    /** Edits are kept only once the server has rehearsed them. `shown` is the revision on screen. */
    async add(shown: number, wanted: Edit[]) {
      const added = wanted.map((edit) => ({ ...edit, id: randomId() }));
      const { applied } = await server.preview(shown, toInput([...current(), ...added]));
      const made = added.flatMap((edit) =>
        applied.filter(({ id }) => id === edit.id).map((did) => ({ ...edit, ...did })),
      );
      keep(stored.get()?.base ?? shown, [...current(), ...made]);
    },

    undo() {
      const unsaved = stored.get();
      if (unsaved) keep(unsaved.base, unsaved.edits.slice(0, -1));
    },

    discard: () => stored.set(null),

    /** Drops those of the previewed edits that conflict with the revision, and those that it holds already. */
    moveOnto(revision: number, previewed: MadeEdit[], { applied }: Preview) {
      const dropped = new Set(previewed.map(({ id }) => id));
      for (const { id } of applied) dropped.delete(id);
      keep(
        revision,
        current().filter(({ id }) => !dropped.has(id)),
      );
    },

    /** `beforeClearing` loads the new revision, so that the old one never shows in between. */
    async save(beforeClearing?: () => Promise<unknown>) {
      const unsaved = stored.get();
      if (!unsaved) return undefined;
      const saved = await server.save({ base: unsaved.base, edits: toInput(unsaved.edits) });
      await beforeClearing?.().catch(() => {});
      keep(
        saved.revision,
        current().filter(({ id }) => !unsaved.edits.some((edit) => edit.id === id)),
      );
      return saved;
    },
  };
}

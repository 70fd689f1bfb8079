import { Download } from 'lucide-react';
import { type CSSProperties, useState } from 'react';
import { count } from '../../domain/words.ts';
import { useApi } from '../data/queries.ts';
import type { Film, Run } from '../data/types.ts';
import { AssetPreview } from '../library/preview.tsx';
import { Picker } from '../ui/fields.tsx';
import { duration } from '../ui/format.ts';

type Video = Film['videos'][number];

const languageOf = ({ language }: Video) =>
  language ? `${language.name}, ${language.voiced ? 'voiced' : 'subtitled'}` : 'Original language';
const lengthOf = ({ cutdown }: Video) => (cutdown ? `${duration(cutdown)} cut` : 'Full length');

/** The videos of a run's film, if it delivered more than one file, and the ids of those files. */
export function useFilmVideos({ id, plan, outputs }: Run) {
  const step = plan?.steps.findLast(({ tool, status }) => tool.startsWith('film.') && status === 'done')?.number;
  const query = useApi('getFilm', { run: id, step }, { enabled: Boolean(step) && outputs.length > 1, version: 'done' });
  const videos = query.data?.videos ?? [];
  const files = videos.flatMap(({ asset, poster, captions }) => [asset, poster ?? [], captions ?? []].flat());
  return files.length > 1
    ? { videos, files }
    : { videos: [], files: query.isLoading ? outputs.map(({ asset }) => asset) : [] };
}

/** A film's shapes side by side, in one language and at one length at a time. */
export function FilmVideos({ videos, outputs }: { videos: Video[]; outputs: Run['outputs'] }) {
  const [chosen, choose] = useState<{ Language?: string; Length?: string }>({});
  const [master] = videos;
  if (!master) return null;
  const { Language = languageOf(master), Length = lengthOf(master) } = chosen;
  function picker(label: string, value: string, nameOf: (video: Video) => string) {
    const options = Object.fromEntries(videos.map(nameOf).map((name) => [name, name]));
    const onChange = (name: string) => choose({ ...chosen, [label]: name });
    return Object.keys(options).length > 1 && <Picker {...{ label, options, value, onChange }} />;
  }
  function link(text: string, asset: string | null) {
    const file = outputs.find((each) => each.asset === asset);
    return (
      file && (
        <a className="button" href={file.url} download={file.name} title={file.name}>
          <Download /> {text}
        </a>
      )
    );
  }
  const shown = videos.filter((video) => languageOf(video) === Language && lengthOf(video) === Length);
  return (
    <section className="card film-videos stack" aria-label="Videos">
      <div className="space-between wrap">
        <strong>{count(videos.length, 'video')}</strong>
        <span className="row">
          {picker('Language', Language, languageOf)}
          {picker('Length', Length, lengthOf)}
        </span>
      </div>
      {shown.length === 0 && <p className="muted">That video has been erased.</p>}
      <ul>
        {shown.map(({ shape, asset, poster, captions }) => (
          <li key={asset} className="flex-column" style={{ '--shape': shape.replace(':', ' / ') } as CSSProperties}>
            <strong>{shape}</strong>
            <AssetPreview id={asset} />
            <span className="row">
              {link('Video', asset)}
              {link('Poster', poster)}
              {link('Captions', captions)}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

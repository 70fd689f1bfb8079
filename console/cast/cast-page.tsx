import { Page, Tabs } from '../ui/page.tsx';
import { Characters } from './characters.tsx';
import { Places } from './places.tsx';
import { Voices } from './voices.tsx';

export const CastPage = ({ tab }: { tab?: string }) => (
  <Page title="Cast">
    <Tabs
      name="Parts of the cast"
      tabs={{ '/cast': 'Characters', '/cast/places': 'Places', '/cast/voices': 'Voices' }}
    />
    <div className="padded">{tab === 'places' ? <Places /> : tab === 'voices' ? <Voices /> : <Characters />}</div>
  </Page>
);

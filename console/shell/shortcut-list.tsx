const SHORTCUTS = {
  'Go to a page, project or run': ['Ctrl K'],
  'Move through a list': ['J', 'K'],
  'Write a request': ['/'],
  'Play or pause': ['Space'],
  'Move the selected clip’s start or end to the playhead': ['[', ']'],
  'Split it at the playhead': ['S'],
  'Move it earlier or later': [',', '.'],
  'Delete it': ['Delete'],
  'Take back an unsaved edit': ['Ctrl Z'],
  'Zoom the timeline': ['+', '-'],
  'Show this list': ['?'],
};

export const ShortcutList = () => (
  <dl className="shortcuts">
    {Object.entries(SHORTCUTS).map(([action, keys]) => (
      <div key={action} className="space-between">
        <dt>{action}</dt>
        <dd className="row nowrap">
          {keys.map((key) => (
            <kbd key={key}>{key}</kbd>
          ))}
        </dd>
      </div>
    ))}
  </dl>
);

import { toCard } from './inputs.ts';

export const needs = ['talk'];

export const pages = () => ({ transcript: ['/project?name=talk', '.sentence', 'Transcript'] });

export function calls({ out }) {
  const project = 'talk';
  let corrections = 0;
  return {
    getTranscript: [{ project }, () => ['transcript', project]],
    transcribeProject: [{ project }],
    previewTranscript: [{ project, revision: 1 }],
    searchTranscript: [{ project, query: 'the bread' }, ({ query }) => ['transcript', project, '--search', query]],
    correctTranscript: [() => ({ project, says: `end${corrections++}`, text: 'rolls' })],
    formatTranscript: [{ project, format: 'srt' }],
    exportTranscript: [() => ({ project, out: out('txt') }), (input) => ['transcript', project, '--out', input.out]],
    'plan a cut of a word in every sentence': [
      {
        request: 'Cut',
        project,
        steps: [{ tool: 'transcript.cut', input: { words: [{ says: 'often', which: 'every' }] } }],
      },
      undefined,
      toCard,
    ],
  };
}

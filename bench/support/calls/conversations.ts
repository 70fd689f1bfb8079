import { made } from './inputs.ts';

export const needs = ['conversation'];

export const pages = () => ({ conversation: ['/project?name=clip', '.clip'] });

export function calls(used) {
  const { greenlight: user, out } = used;
  const project = 'clip';
  const about = () => ({ conversation: used.conversation });
  const aFork = async () => ({ conversation: (await user.forkConversation(about())).id });

  return {
    listConversations: [{}, () => ['conversation', 'list']],
    getConversation: [about, ({ conversation }) => ['conversation', 'show', conversation]],
    searchConversations: [{ words: 'door' }, () => ['conversation', 'search', 'door']],
    startConversation: [{ project }, () => ['conversation', 'new', project]],
    forkConversation: [about, ({ conversation }) => ['conversation', 'fork', conversation]],
    compactConversation: [aFork, (input) => ['conversation', 'compact', input.conversation]],
    resetConversation: [async () => ({ ...(await aFork()), turn: 2 })],
    handOffConversation: [about, ({ conversation }) => ['conversation', 'handoff', conversation]],
    giveFeedback: [{ text: 'Too slow' }, ({ text }) => ['feedback', 'add', text]],
    listFeedback: [{}, () => ['feedback']],
    deleteFeedback: [
      made(
        (text) => user.giveFeedback({ text }),
        (_, { id }) => ({ feedback: id }),
      ),
    ],
    speakRequest: [() => ({ audio: used.said, project })],
    readBack: [async () => ({ run: (await used.plan({ request: 'mute everything', project })).id })],
    saveReply: [() => ({ asset: used.said, out: out('wav') })],
  };
}

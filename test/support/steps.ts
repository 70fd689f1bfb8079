// Exact tool calls, for tests that are not about the wording of a request.

export const image = (prompt) => ({ tool: 'generate.image', input: { prompt } });
export const place = (step) => ({ tool: 'timeline.add', input: { source: { step } } });
export const clip = (position) => ({ by: 'position', kind: 'clip', from: position, to: position });
export const remove = (position) => ({ tool: 'timeline.delete', input: { target: clip(position) } });
export const mute = (position) => ({ tool: 'timeline.mute', input: { target: clip(position) } });

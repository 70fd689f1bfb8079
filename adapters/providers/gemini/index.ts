import { defineProvider } from '../definition.ts';
import { MODELS } from './models.ts';

export const gemini = defineProvider({
  name: 'gemini',
  title: 'Gemini',
  settings: { key: 'GEMINI_API_KEY', address: 'GEMINI_BASE_URL' },
  models: MODELS,
  // A long speech is made while its request waits. A clip takes minutes, so one that takes hours has failed.
  limits: { jobsAtOnce: 4, checksPerSecond: 5, sendSeconds: 240, jobSeconds: 2 * 3600 },
  recovery: ['webhook'],
  connect: async (connection) => (await import('./client.ts')).geminiClient(connection),
  readWebhook: async (webhook, { address }) => (await import('./webhook.ts')).readGeminiWebhook(webhook, address),
});

import { navigate } from 'wouter/use-browser-location';

export const runPath = (id: string) => `/runs/${encodeURIComponent(id)}`;
export const recipePath = (name: string, version?: number | string) =>
  `/recipes/${encodeURIComponent(name)}${version ? `?version=${version}` : ''}`;
export const templatePath = (name: string) => `/templates/${encodeURIComponent(name)}`;
export const schedulePath = (id: string) => `/schedules/${id}`;

/** A project may be called anything, "a/b" and ".." too, so its name goes in the query. */
export const projectPath = (name: string, params: Record<string, string> = {}) =>
  `/project?${new URLSearchParams({ name, ...params })}`;

export const openRun = ({ id }: { id: string }) => navigate(runPath(id));

export const clamp = (value: number, low: number, high: number): number => Math.min(high, Math.max(low, value));

export const even = (value: number): number => 2 * Math.round(value / 2);

export function rgbOf(colour: string): [number, number, number] {
  const value = Number.parseInt(colour.slice(1), 16);
  return [value >> 16, (value >> 8) & 255, value & 255];
}

export const lumaOf = ([red, green, blue]: [number, number, number]): number =>
  0.2126 * red + 0.7152 * green + 0.0722 * blue;

export const isSubtitles = (name: string): boolean => /\.(srt|vtt|ass|ssa)$/i.test(name);

export const isScript = (name: string): boolean =>
  /\.(fountain|spmd|txt|text|md|markdown|json|fdx|docx?|rtf|odt|pages)$/i.test(name);

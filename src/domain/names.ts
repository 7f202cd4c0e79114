export function unicodeEscape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** UTF-8 has no form for half a surrogate pair, so names that differ in one would become the same on every wire. */
export function wellFormed(name: string): string {
  return name.replace(/\p{Cs}/gu, unicodeEscape);
}

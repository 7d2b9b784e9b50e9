// Showing text that may come from a game's source.

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0).toString()};`);
}

/** What this process holds after a full collection: the heap, and the buffers of typed arrays. */
export function heldBytes(): number {
  // The second collection frees the buffers that the first found dead.
  globalThis.gc?.();
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

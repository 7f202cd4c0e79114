/** A request that waits for a broker would keep the process alive. */
export async function exitWith(status: number | undefined): Promise<void> {
  for (const stream of [process.stdout, process.stderr]) await new Promise((resolve) => stream.write('', resolve));
  process.exit(status ?? 0);
}

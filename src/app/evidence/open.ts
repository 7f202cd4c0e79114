import { Archive } from '../../store/evidence/archive.ts';
import { evidenceFolderOf } from '../../store/evidence/kept.ts';
import type { Topology } from '../../topology/topology.ts';
import { printProblem } from '../terminal.ts';

/** In a state folder that the caller holds. */
export function openArchive({ fleet }: Topology, stateFolder: string | undefined): Archive | undefined {
  if (stateFolder === undefined || fleet.evidenceMb === 0) return undefined;
  const warn = (message: string): void => printProblem('evidence', message);
  return new Archive(evidenceFolderOf(stateFolder), fleet.evidenceMb * 2 ** 20, warn);
}

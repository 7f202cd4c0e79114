import type { Command } from 'commander';

export function addTrain(_program: Command): void {}

import type { Command } from 'commander';

export function addInject(_program: Command): void {}

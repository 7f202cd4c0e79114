import type { Command } from 'commander';

export function addKafka(_program: Command): void {}

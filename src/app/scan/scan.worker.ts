import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { openScanner } from './scanner.ts';

const port = parentPort as MessagePort;
const scanner = await openScanner(workerData, (bytes) => port.postMessage(bytes));
port.on('message', async (file: string) => port.postMessage(await scanner(file)));
port.postMessage('ready');

import { type MessagePort, parentPort, workerData } from 'node:worker_threads';
import { messageOf } from '../domain/errors.ts';
import type { Database } from '../store/database.ts';
import { answer, openHistoryFile } from './answers.ts';

const port = parentPort as MessagePort;
let database: Database | undefined;
port.on('message', ({ question, query }) => {
  try {
    database ??= openHistoryFile(workerData);
    port.postMessage({ body: answer(database, question, query) });
  } catch (error) {
    port.postMessage({ problem: messageOf(error) });
  }
});

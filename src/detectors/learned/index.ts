import type { DetectorDefinition } from '../detector.ts';
import { cSvm } from './c-svm.ts';
import { cnnLstm } from './cnn-lstm.ts';

export const learnedDetectors: DetectorDefinition[] = [cSvm, cnnLstm];

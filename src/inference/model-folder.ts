import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { FixwatchError, messageOf } from '../domain/errors.ts';
import type { Vote } from '../domain/records.ts';

/** From a row of features to a row of the model's inputs. */
export interface Preprocessing {
  /** The features that are kept, by index. The other arrays follow this order. */
  columns: number[];
  means: number[];
  deviations: number[];
  /** Principal axes, one per component; null without PCA. */
  axes: number[][] | null;
}

/** What training writes into `manifest.json`. */
export interface ModelDescription {
  method: string;
  /** Names the code that makes the rows. */
  featureSet: string;
  features: string[];
  preprocessing?: Preprocessing;
  /** Of a model that votes. One for `either` learned jamming and spoofing, and the residuals name the cause. */
  vote?: { cause: 'spoofing' | 'jamming' | 'either'; weight: Vote['weight'] };
  /** Numbers that serving needs, such as the threshold and the length of the window. */
  settings: Record<string, number>;
}

export type ModelFiles = Record<string, Buffer>;

export interface Model extends ModelDescription {
  folder: string;
  /** A digest of the description and the weights. */
  version: string;
  files: ModelFiles;
}

const format = 1;
const manifestFile = 'manifest.json';
const weightFiles: readonly string[] = ['model.json', 'weights.bin', 'svm.json'];
const isCardFile = (name: string): boolean => name === 'README.md' || name.endsWith('.svg');

function versionOf(description: ModelDescription, files: Record<string, Buffer | string>): string {
  const hash = createHash('sha256').update(JSON.stringify(description));
  // JSON is hashed by its meaning, so that a change of line endings is no damage.
  for (const name of weightFiles.filter((file) => file in files)) {
    hash.update(name.endsWith('.json') ? JSON.stringify(JSON.parse(files[name].toString())) : files[name]);
  }
  return hash.digest('hex').slice(0, 12);
}

function refusal(folder: string, cause: string): FixwatchError {
  return new FixwatchError('bad-model', `model ${folder}: ${cause}; train it again with \`fixwatch train\``);
}

function isModelFolder(folder: string): boolean {
  return existsSync(join(folder, manifestFile));
}

/** The model at `path`, or those in its folders. */
export function modelFolders(path: string): string[] {
  if (isModelFolder(path)) return [path];
  const names = existsSync(path) && statSync(path).isDirectory() ? readdirSync(path) : [];
  const folders = names
    .filter((name) => !name.startsWith('.'))
    .map((name) => join(path, name))
    .filter(isModelFolder);
  if (folders.length > 0) return folders;
  throw new FixwatchError(
    'bad-model',
    `no model in ${path}; name a folder that \`fixwatch train\` wrote, or one that holds such folders`,
  );
}

/** Reads a model, and refuses it unless it is of this method and its features are those of one of `featureSets`. */
export function readModel(folder: string, method: string, featureSets: Record<string, readonly string[]>): Model {
  let model: Model;
  try {
    const { format: found, version, ...description } = JSON.parse(readFileSync(join(folder, manifestFile), 'utf8'));
    if (found !== format) throw new Error(`it has format ${found}, and this release reads format ${format}`);
    const present = weightFiles.filter((name) => existsSync(join(folder, name)));
    const files = Object.fromEntries(present.map((name) => [name, readFileSync(join(folder, name))]));
    model = { ...description, folder, version, files };
    requireFeatures(model, method, featureSets);
    if (versionOf(description, files) !== version) throw new Error('its files are damaged or were edited');
  } catch (error) {
    throw refusal(folder, messageOf(error));
  }
  return model;
}

function requireFeatures(model: Model, method: string, featureSets: Record<string, readonly string[]>): void {
  if (model.method !== method) throw new Error(`it is a ${model.method} model, not a ${method} model`);
  if (!Object.hasOwn(featureSets, model.featureSet)) {
    const known = Object.keys(featureSets).join(', ');
    throw new Error(`it learned from the features "${model.featureSet}", and ${method} computes only: ${known}`);
  }
  const computed = featureSets[model.featureSet];
  for (let index = 0; index < Math.max(computed.length, model.features.length); index++) {
    const [expected = 'nothing', given = 'nothing'] = [model.features[index], computed[index]];
    if (expected !== given) throw new Error(`it expects ${expected} as feature ${index + 1}, and would get ${given}`);
  }
}

/** Throws unless the folder is new, empty, or holds a model and nothing else. */
export function requireReplaceable(folder: string): void {
  let names: string[];
  try {
    names = existsSync(folder) ? readdirSync(folder) : [];
  } catch (error) {
    throw new FixwatchError('bad-argument', `cannot write a model to ${folder}: ${messageOf(error)}`);
  }
  const isOwn = (name: string): boolean => name === manifestFile || weightFiles.includes(name) || isCardFile(name);
  const foreign = names.find((name) => !isModelFolder(folder) || !isOwn(name));
  if (foreign !== undefined) {
    throw new FixwatchError(
      'bad-argument',
      `${folder} holds ${foreign}, which is no part of a model; name a new folder`,
    );
  }
}

/** Writes the weights and the card beside `folder`, then swaps it in, so that no reader sees a mix. Gives the version. */
export function writeModel(
  folder: string,
  description: ModelDescription,
  files: Record<string, Buffer | string>,
): string {
  requireReplaceable(folder);
  const target = resolve(folder);
  const [next, previous] = ['next', 'previous'].map((role) =>
    join(dirname(target), `.${basename(target)}.${role}-${process.pid}`),
  );
  const version = versionOf(description, files);
  const manifest = Object.entries({ format, version, ...description }).map(
    ([key, value]) => `  "${key}": ${JSON.stringify(value)}`,
  );
  try {
    mkdirSync(next, { recursive: true });
    for (const [name, content] of Object.entries({ ...files, [manifestFile]: `{\n${manifest.join(',\n')}\n}\n` })) {
      writeFileSync(join(next, name), content, { flush: true });
    }
    if (existsSync(target)) renameSync(target, previous);
    renameSync(next, target);
  } catch (error) {
    if (existsSync(previous)) renameSync(previous, target);
    if (existsSync(next)) rmSync(next, { recursive: true });
    throw new FixwatchError('unreadable', `cannot write a model to ${folder}: ${messageOf(error)}`);
  }
  rmSync(previous, { recursive: true, force: true });
  return version;
}

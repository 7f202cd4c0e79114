// The list of digests is that of sha256sum, and the signature is plain Ed25519, so that OpenSSL can check both.
import {
  createHash,
  createPrivateKey,
  createPublicKey,
  generateKeyPairSync,
  type KeyObject,
  sign,
  verify,
} from 'node:crypto';
import { createReadStream, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { FixwatchError, problemOf } from '../../domain/errors.ts';
import { filesUnder } from '../../topology/detection-settings.ts';
import { stateRoot } from '../state-folder.ts';
import { printProblem } from '../terminal.ts';

const listFile = 'SHA256SUMS';
const signatureFile = 'SHA256SUMS.sig';
const signerFile = 'signer.pem';
/** File managers leave these in any folder that they show. */
const litter = /(^|\/)(\.DS_Store|Thumbs\.db|desktop\.ini)$/;

function signedFiles(bundle: string): string[] {
  return filesUnder(bundle).filter((name) => name !== listFile && name !== signatureFile && !litter.test(name));
}

async function digestOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk);
  return hash.digest('hex');
}

function readKey(path: string, parse: (pem: Buffer) => KeyObject, wanted: string): KeyObject {
  let problem = `it must be ${wanted} in PEM, without a passphrase`;
  try {
    const key = parse(readFileSync(path));
    if (key.asymmetricKeyType === 'ed25519') return key;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).syscall) problem = problemOf(error);
  }
  throw new FixwatchError('bad-argument', `${path}: ${problem}`);
}

function fingerprintOf(publicKey: KeyObject): string {
  return createHash('sha256')
    .update(publicKey.export({ type: 'spki', format: 'der' }))
    .digest('hex');
}

/** Without a path, it is this user's own key, which is made at first use. */
export function signingKey(given?: string): KeyObject {
  const path = given ?? join(stateRoot(), 'signing-key.pem');
  if (given === undefined && !existsSync(path)) {
    const pem = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(path, pem, { mode: 0o600, flag: 'wx' });
    } catch (error) {
      throw new FixwatchError('unavailable', `${path}: ${problemOf(error)}; or give a key with --key`);
    }
    printProblem(path, 'made a new signing key; keep it secret, and back it up');
  }
  return readKey(path, createPrivateKey, 'a private Ed25519 key');
}

/** Gives the key's fingerprint. */
export async function signBundle(bundle: string, key: KeyObject): Promise<string> {
  const publicKey = createPublicKey(key);
  writeFileSync(join(bundle, signerFile), publicKey.export({ type: 'spki', format: 'pem' }));
  let list = '';
  for (const name of signedFiles(bundle)) list += `${await digestOf(join(bundle, name))}  ${name}\n`;
  writeFileSync(join(bundle, listFile), list);
  writeFileSync(join(bundle, signatureFile), sign(null, Buffer.from(list), key));
  return fingerprintOf(publicKey);
}

/** From a fingerprint or the path of a public key. */
export function expectedSigner(given: string): string {
  if (/^[\da-f]{64}$/i.test(given.trim())) return given.trim().toLowerCase();
  return fingerprintOf(readKey(given, createPublicKey, 'a public Ed25519 key'));
}

/** The fingerprint of the key that signed the bundle as it is now, or what is wrong with it. */
export async function checkSignature(bundle: string): Promise<{ signer: string } | { problem: string }> {
  const missing = [listFile, signatureFile, signerFile].find((name) => !existsSync(join(bundle, name)));
  if (missing) return { problem: `${missing} is missing` };
  const list = readFileSync(join(bundle, listFile));
  let key: KeyObject;
  try {
    key = readKey(join(bundle, signerFile), createPublicKey, 'a public Ed25519 key');
  } catch {
    return { problem: `${signerFile} is no Ed25519 key` };
  }
  if (!verify(null, list, key, readFileSync(join(bundle, signatureFile))))
    return { problem: `the signature does not fit ${listFile}` };
  const listed = new Map(
    [...list.toString().matchAll(/^(\w{64}) {2}(.*)$/gm)].map(([, digest, name]) => [name, digest]),
  );
  for (const name of signedFiles(bundle)) {
    if (!listed.has(name)) return { problem: `${name} has been added` };
    if (listed.get(name) !== (await digestOf(join(bundle, name)))) return { problem: `${name} has been changed` };
    listed.delete(name);
  }
  const [lost] = listed.keys();
  return lost === undefined ? { signer: fingerprintOf(key) } : { problem: `${lost} is missing` };
}

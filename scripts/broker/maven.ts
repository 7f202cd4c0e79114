import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const kafkaVersion = '4.1.0';
const cache: string = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fixwatch');
const kafkaFolder = `kafka-${kafkaVersion}`;

/** Each artifact is `GROUP:NAME:VERSION`. */
function pomOf(artifacts: string[]): string {
  const dependencies = artifacts.map((artifact) => {
    const [group, name, version] = artifact.split(':');
    return `<dependency><groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version></dependency>`;
  });
  return `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>fixwatch</groupId><artifactId>jars</artifactId><version>1</version>
  <dependencies>${dependencies.join('')}</dependencies>
</project>`;
}

/** What this machine lacks to run the broker from its jars, or null. */
export function missingForJars(): string | null {
  const version = /version "(\d+)/.exec(spawnSync('java', ['-version'], { encoding: 'utf8' }).stderr ?? '');
  if (Number(version?.[1] ?? 0) < 17) return 'Java 17 or newer';
  return existsSync(join(cache, kafkaFolder)) || spawnSync('mvn', ['-version']).status === 0 ? null : 'Maven';
}

/** Fetches the jars from Maven Central on first use. */
export function classPathOf(name: string, artifacts: string[]): string {
  const jars = join(cache, name);
  if (!existsSync(jars)) {
    mkdirSync(cache, { recursive: true });
    const folder = mkdtempSync(join(cache, 'fetch-'));
    try {
      writeFileSync(join(folder, 'pom.xml'), pomOf(artifacts));
      const goal = ['dependency:copy-dependencies', '-DincludeScope=runtime', '-DoutputDirectory=jars'];
      execFileSync('mvn', ['--quiet', '--batch-mode', ...goal], { cwd: folder, stdio: ['ignore', 2, 2] });
      if (!existsSync(jars)) renameSync(join(folder, 'jars'), jars);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  return join(jars, '*');
}

export function kafkaClassPath(): string {
  return classPathOf(kafkaFolder, [`org.apache.kafka:kafka_2.13:${kafkaVersion}`, 'org.slf4j:slf4j-simple:1.7.36']);
}

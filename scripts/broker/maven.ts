import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const kafkaVersion = '4.1.0';
const cache: string = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'fixwatch');
const jars: string = join(cache, `kafka-${kafkaVersion}`);

const pom = `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>fixwatch</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${kafkaVersion}</version></dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>`;

/** What this machine lacks to run the broker from its jars, or null. */
export function missingForJars(): string | null {
  const version = /version "(\d+)/.exec(spawnSync('java', ['-version'], { encoding: 'utf8' }).stderr ?? '');
  if (Number(version?.[1] ?? 0) < 17) return 'Java 17 or newer';
  return existsSync(jars) || spawnSync('mvn', ['-version']).status === 0 ? null : 'Maven';
}

/** Fetches the jars from Maven Central on first use. */
export function kafkaClassPath(): string {
  if (!existsSync(jars)) {
    mkdirSync(cache, { recursive: true });
    const folder = mkdtempSync(join(cache, 'fetch-'));
    try {
      writeFileSync(join(folder, 'pom.xml'), pom);
      const goal = ['dependency:copy-dependencies', '-DincludeScope=runtime', '-DoutputDirectory=jars'];
      execFileSync('mvn', ['--quiet', '--batch-mode', ...goal], { cwd: folder, stdio: ['ignore', 2, 2] });
      if (!existsSync(jars)) renameSync(join(folder, 'jars'), jars);
    } finally {
      rmSync(folder, { recursive: true });
    }
  }
  return join(jars, '*');
}

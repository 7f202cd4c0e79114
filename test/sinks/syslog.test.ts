import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { syslogMessage } from '../../src/sinks/alerts/syslog.ts';
import { describeWith, program, programPath } from '../support/needs.ts';
import { jsonLines, scratchFolder } from '../support/pipeline.ts';
import { capturedLog, eventually, freePort, hostileName, line, listening, reporterWith, started } from './support.ts';

// RFC 5424, section 6.
const grammar =
  /^<\d{1,3}>1 \S+ [!-~]+ fixwatch - alert \[fixwatch@32473( \w+="([^"\\\]\n]|\\["\\\]])*")+\] \uFEFF.*$/u;

it('no name breaks out of its field or its line', () => {
  const names = fc.oneof(fc.string({ unit: 'binary' }), fc.string({ unit: fc.constantFrom(...'"\\] \n\r=') }));
  const fits = fc.property(names, (name) => {
    expect(syslogMessage(line({ devices: [name], site: name }), name)).toMatch(grammar);
  });
  fc.assert(fits, { seed: 1 });
});

it('a large incident fits one message, and says how many devices it has', () => {
  const devices = Array.from({ length: 5000 }, (_, index) => `device-${index}`);
  const message = syslogMessage(line({ scope: 'area', devices }), 'host');
  expect(Buffer.byteLength(message)).toBeLessThanOrEqual(8000);
  expect(message).toContain('deviceCount="5000" device="device-0"');
});

it('over UDP, a line is one datagram of at most 2,048 bytes', async () => {
  const socket = createSocket('udp4');
  onTestFinished(() => socket.close());
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  const reporter = await reporterWith({
    alerts: [{ type: 'syslog', transport: 'udp', host: '127.0.0.1', port: socket.address().port }],
  });
  reporter.publish({
    alerts: [line({ scope: 'area', devices: Array.from({ length: 500 }, (_, index) => `rx${index}`) })],
  });
  const [datagram] = await once(socket, 'message');
  expect(String(datagram)).toMatch(grammar);
  expect(datagram.length).toBeLessThanOrEqual(2048);
});

describeWith([program('openssl')], 'over TLS', () => {
  it('lines go only to a server whose certificate is trusted, and name it', async () => {
    const log = capturedLog();
    const [key, ca] = ['key.pem', 'cert.pem'].map((name) => join(scratchFolder(), name));
    const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=siem -addext subjectAltName=DNS:localhost'.split(' ');
    execFileSync('openssl', [...request, '-keyout', key, '-out', ca], { stdio: 'ignore' });
    let received = '';
    const server = createServer({ key: readFileSync(key), cert: readFileSync(ca) }, (socket) => {
      socket
        .on('data', (chunk) => {
          if (socket.servername === 'localhost') received += chunk;
        })
        .on('error', () => {});
    });
    const sink = { type: 'syslog', transport: 'tls', host: 'localhost', port: await listening(server) };
    const reporter = await reporterWith({
      alerts: [
        { ...sink, ca },
        { ...sink, name: 'doubting' },
      ],
    });
    reporter.publish({ alerts: [line()] });
    await eventually(() => expect(log()).toContain('sink doubting: self-signed certificate'));
    await eventually(() => expect(received.match(/<130>1 /g)).toHaveLength(1));
  });
});

describeWith([program('rsyslogd')], 'rsyslog', () => {
  it('starts late, and reads every field back as it was', async () => {
    capturedLog();
    const folder = scratchFolder();
    const port = await freePort();
    const reporter = await reporterWith({ alerts: [{ type: 'syslog', host: '127.0.0.1', port }] });
    reporter.publish({ alerts: [line({ devices: [hostileName] }), line({ revision: 1, state: 'resolved' })] });
    writeFileSync(
      join(folder, 'conf'),
      `module(load="imtcp") module(load="mmpstrucdata")
      template(name="fields" type="string" string="{\\"pri\\":\\"%pri-text%\\",\\"data\\":%$!rfc5424-sd%}\\n")
      ruleset(name="in") { action(type="mmpstrucdata") action(type="omfile" file="${folder}/out" template="fields") }
      input(type="imtcp" address="127.0.0.1" port="${port}" ruleset="in")`,
    );
    started(programPath('rsyslogd'), ['-n', '-f', join(folder, 'conf'), '-i', 'NONE']);
    await eventually(() =>
      expect(jsonLines(readFileSync(join(folder, 'out'), 'utf8'))).toMatchObject([
        { pri: 'local0.crit', data: { 'fixwatch@32473': { device: hostileName, cause: 'spoofing' } } },
        { pri: 'local0.notice', data: { 'fixwatch@32473': { state: 'resolved' } } },
      ]),
    );
  });
});

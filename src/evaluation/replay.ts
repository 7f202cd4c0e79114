import type { Outputs } from '../domain/outputs.ts';
import { type Alert, type InputRecord, newSite, type Site } from '../domain/records.ts';
import { Stamper } from '../sources/stamper.ts';
import type { Pipeline } from '../topology/pipeline.ts';

/** Runs records through a new pipeline and gives its alert lines. The records are left as they are. */
export function replay(
  pipeline: Pipeline,
  records: Iterable<InputRecord>,
  site: Partial<Site> = {},
  observe?: (outputs: Outputs) => void,
  batchSize = 512,
): Alert[] {
  const stamper = new Stamper('', () => newSite(site));
  const alerts: Alert[] = [];
  let batch: InputRecord[] = [];
  function flush(): void {
    const outputs = pipeline.process(batch);
    alerts.push(...outputs.alerts);
    observe?.(outputs);
    batch = [];
  }
  for (const record of records) {
    if (batch.push(stamper.stamp({ ...record })) >= batchSize) flush();
  }
  batch.push(...stamper.end());
  flush();
  return alerts;
}

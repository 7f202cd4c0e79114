import type {
  Alert,
  Checkpoint,
  DeadLetter,
  DeviceKind,
  Frame,
  FuseInput,
  InputRecord,
  Segment,
  Status,
  TrackPoint,
} from '../domain/records.ts';

/** The topics that hold Avro records. */
export interface TopicRecords {
  observables: InputRecord;
  telemetry: InputRecord;
  features: Frame;
  votes: FuseInput;
  status: Status;
  sightings: Status;
  tracks: TrackPoint;
  alerts: Alert;
  history: Segment;
  checkpoints: Checkpoint;
  'dead-letters': DeadLetter;
}

export type AvroTopic = keyof TopicRecords;
export type Topic = AvroTopic | 'state' | 'schemas';
export type InputTopic = 'observables' | 'telemetry';

export const recordNames: Record<AvroTopic, string> = {
  observables: 'InputRecord',
  telemetry: 'InputRecord',
  features: 'Frame',
  votes: 'FuseInput',
  status: 'Status',
  sightings: 'Status',
  tracks: 'TrackPoint',
  alerts: 'Alert',
  history: 'Segment',
  checkpoints: 'Checkpoint',
  'dead-letters': 'DeadLetter',
};

export const avroTopics = Object.keys(recordNames) as AvroTopic[];
export const inputTopics: InputTopic[] = ['observables', 'telemetry'];

export function inputTopicOf(kind: DeviceKind): InputTopic {
  return kind === 'vehicle' ? 'telemetry' : 'observables';
}

export function kindIn(topic: InputTopic): DeviceKind {
  return topic === 'telemetry' ? 'vehicle' : 'receiver';
}

export interface TopicLayout {
  /** One partition, for one order that every reader sees. */
  single?: true;
  /** Null for a compacted topic. */
  keepDays: number | null;
}

export const layouts: Record<Topic, TopicLayout> = {
  observables: { keepDays: 7 },
  telemetry: { keepDays: 7 },
  features: { keepDays: 1 },
  votes: { keepDays: 1 },
  status: { keepDays: null },
  sightings: { single: true, keepDays: 7 },
  tracks: { keepDays: 7 },
  alerts: { single: true, keepDays: 90 },
  history: { keepDays: 90 },
  checkpoints: { keepDays: 7 },
  'dead-letters': { single: true, keepDays: 14 },
  state: { keepDays: null },
  schemas: { single: true, keepDays: null },
};

export const allTopics = Object.keys(layouts) as Topic[];

export const maxMessageBytes: number = 8 * 2 ** 20;

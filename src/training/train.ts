import { Random } from '../domain/random.ts';
import type { ModelDescription } from '../inference/model-folder.ts';
import { auditColumns, type Overview, overviewOf, requireBothClasses } from './audit.ts';
import { fitSvm } from './c-svm.ts';
import { clean, type Dataset } from './dataset.ts';
import { assignFolds, type Folds } from './folds.ts';
import { fitNetwork } from './network.ts';
import { inputOf } from './preparation.ts';
import { type Confusion, confusionOf } from './scores.ts';
import type { Fitted, Job, TrainingSettings } from './settings.ts';
import { exposureOf, type Judgement, judgementsOf, quietScoreFor, thresholdFor } from './threshold.ts';

export interface Reporter {
  progress(stage: string, step: string): void;
  warn(message: string): void;
}

/** How a model did on rows that neither it nor its threshold had seen. */
export interface Validation {
  title: string;
  judgements: Judgement[];
  confusion: Confusion;
  falseVotes: number;
  exposure: number;
}

export interface Trained {
  dataset: Dataset;
  /** The sources that were given for validation only. */
  others: Dataset | null;
  settings: TrainingSettings;
  overview: Overview;
  fitted: Fitted;
  description: ModelDescription;
  validations: Validation[];
}

/** A threshold from less clean data says too little of other devices for a model to raise an alarm alone. */
export const hoursToStandAlone = 4;

const splitTitles: Record<Folds['by'], string> = {
  recording: 'folds of whole recordings',
  rows: "folds of mixed rows (the papers' protocol)",
  blocks: 'folds of consecutive rows',
};

function validationOf(
  title: string,
  judgements: Judgement[],
  thresholdOf: (judgement: Judgement) => number,
): Validation {
  const flagged = judgements.filter(
    (judgement) => judgement.label === clean && judgement.score >= thresholdOf(judgement),
  );
  const falseVotes = new Set(flagged.flatMap(({ occasion }) => occasion ?? [])).size;
  return {
    title,
    judgements,
    confusion: confusionOf(judgements, thresholdOf),
    falseVotes,
    exposure: exposureOf(judgements),
  };
}

/** Validates by folds, sets the threshold on their scores, and then fits the model to everything. */
export async function train(
  dataset: Dataset,
  others: Dataset | null,
  settings: TrainingSettings,
  reporter: Reporter,
): Promise<Trained> {
  const { method, window, budget } = settings;
  requireBothClasses(dataset, settings.folds);
  const overview = overviewOf(dataset);
  for (const warning of auditColumns(dataset, overview)) reporter.warn(warning);
  const random = new Random(settings.seed);
  const all = [...dataset.labels.keys()];
  const { by, count, foldOf } = assignFolds(dataset, all, settings.split, settings.folds, random);
  if (by === 'blocks') {
    reporter.warn(
      'too few recordings of each class to hold whole ones out, so folds are stretches of rows and the scores may flatter; add recordings, or name the column that tells them apart with --group',
    );
  }

  function fitTo(stage: string, rows: number[]): Promise<Fitted> {
    const job: Job = { dataset, settings, random, progress: (step) => reporter.progress(stage, step) };
    return (method === 'c-svm' ? fitSvm : fitNetwork)(job, rows);
  }
  const scoreOf = ({ score, preprocessing }: Fitted, data: Dataset, row: number): number =>
    score(inputOf(data, row, window, preprocessing));

  const scores = new Float64Array(all.length);
  for (let fold = 0; fold < count; fold++) {
    const fitted = await fitTo(
      `fold ${fold + 1} of ${count}`,
      all.filter((row) => foldOf[row] !== fold),
    );
    for (const row of all) if (foldOf[row] === fold) scores[row] = scoreOf(fitted, dataset, row);
  }
  const judgements = judgementsOf(dataset, scores, method);
  const thresholdOn = (some: Judgement[]): number => settings.threshold ?? thresholdFor(some, budget, method);
  const fromOtherFolds = Array.from({ length: count }, (_, fold) =>
    thresholdOn(judgements.filter(({ row }) => foldOf[row] !== fold)),
  );
  const folded = validationOf(`${count} ${splitTitles[by]}`, judgements, ({ row }) => fromOtherFolds[foldOf[row]]);
  const threshold = thresholdOn(judgements);

  const fitted = await fitTo('final model', all);
  const validations = [folded];
  if (others !== null) {
    const otherScores = Float64Array.from(others.labels, (_, row) => scoreOf(fitted, others, row));
    validations.push(
      validationOf('the validation sources', judgementsOf(others, otherScores, method), () => threshold),
    );
  }
  const standsAlone =
    dataset.set !== null &&
    by === 'recording' &&
    24 * folded.exposure >= hoursToStandAlone &&
    budget * folded.exposure < 1 &&
    validations.slice(1).every(({ falseVotes }) => falseVotes === 0);
  const description: ModelDescription = {
    method,
    featureSet: dataset.set?.name ?? 'table',
    features: [...dataset.features],
    vote: { cause: settings.cause, weight: standsAlone ? 'sufficient' : 'supporting' },
    settings: { threshold, quietScore: quietScoreFor(judgements, threshold), window },
    preprocessing: fitted.preprocessing,
  };
  return { dataset, others, settings, overview, fitted, description, validations };
}

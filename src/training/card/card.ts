import { poissonUpperBound } from '../../domain/statistics.ts';
import { table } from '../../domain/table.ts';
import { attack, clean, type Dataset, groupBy } from '../dataset.ts';
import { fitScaling, principalAxes } from '../preparation.ts';
import { precisionRecall, ratesOf } from '../scores.ts';
import type { Curve } from '../settings.ts';
import { correlation, ranksOf, spearman } from '../spearman.ts';
import { cleanPeaks } from '../threshold.ts';
import { hoursToStandAlone, type Trained, type Validation } from '../train.ts';
import { heatMap, lineChart } from './plots.ts';

const plottedFeatures = 22;
const listedPeaks = 10;

/** Names come from the user's files, and must stay text in Markdown. */
function plain(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ').replace(/[\\`*[\]<>|&]/g, '\\$&');
}

function figure(value: number): string | null {
  return Number.isNaN(value) ? null : value.toFixed(4);
}

export function scoreTable({ validations, dataset }: Trained): string {
  const header = ['validated on', 'accuracy', 'precision', 'recall', 'F1', 'clean flagged'];
  const rows = validations.map(({ title, confusion, falseVotes, exposure }) => {
    const figures = Object.values(ratesOf(confusion)).map(figure);
    return dataset.set === null
      ? [title, ...figures]
      : [title, ...figures, `${falseVotes} in ${(24 * exposure).toFixed(1)} h`];
  });
  return table(dataset.set === null ? header : [...header, 'false votes'], rows);
}

function confusionPlot({ confusion }: Validation): string {
  const counts = [
    [confusion.passed, confusion.falselyFlagged],
    [confusion.missed, confusion.caught],
  ];
  const cell = (row: number, column: number): { text: string; shade: number } => ({
    text: String(counts[row][column]),
    shade: (counts[row][column] / (counts[row][0] + counts[row][1]) || 0) * (row === column ? 1 : -1),
  });
  return heatMap('Confusion matrix', {
    rows: ['clean', 'attack'],
    columns: ['passed', 'flagged'],
    cellSize: 110,
    cell,
  });
}

function correlationPlot({ dataset, overview }: Trained): string {
  const label = { name: 'label', ranks: ranksOf(overview.labels) };
  const strength = ({ ranks }: typeof label): number => Math.abs(correlation(ranks, label.ranks));
  const features = overview.columns.map((column, index) => ({
    name: dataset.features[index].slice(0, 32),
    ranks: ranksOf(column),
  }));
  const shown = [label, ...features.sort((one, other) => strength(other) - strength(one)).slice(0, plottedFeatures)];
  return heatMap('Spearman correlations (blue +, orange -)', {
    rows: shown.map(({ name }, index) => `${name} ${index}`),
    columns: shown.map((_, index) => String(index)),
    cellSize: 18,
    cell: (row, column) => ({ text: '', shade: correlation(shown[row].ranks, shown[column].ranks) }),
  });
}

function variancePlot({ overview, fitted }: Trained): string {
  const kept = fitted.preprocessing.columns.map((index) => overview.columns[index]);
  const { columns, means, deviations } = fitScaling(kept, overview.labels, 0);
  const { shares } = principalAxes(
    overview.labels.map((_, row) =>
      columns.map((column, place) => (kept[column][row] - means[place]) / deviations[place]),
    ),
  );
  const curves: Curve[] = ['together', 'each'].map((name) => ({ name, points: [] }));
  for (const [index, share] of shares.entries()) {
    curves[0].points.push([index + 1, (curves[0].points.at(-1)?.[1] ?? 0) + share]);
    curves[1].points.push([index + 1, share]);
  }
  return lineChart('Explained variance', 'principal components', 'share of the variance', curves);
}

function dataSection(dataset: Dataset): string {
  const [cleanRows, attackRows] = [clean, attack].map(
    (label) => dataset.where((row) => dataset.labels[row] === label).length,
  );
  const copies = dataset.series.filter(({ injected }) => injected).length;
  const injected = copies > 0 ? `, counting ${copies} stretches with injected attacks or innocent events` : '';
  const credits = [...groupBy(dataset.sources, ({ credit, licence }) => `${credit} ${licence}`).values()].map((own) => {
    const names = own.length > 8 ? `${own[0].name} and ${own.length - 1} more` : own.map(({ name }) => name).join(', ');
    return `- ${plain(own[0].credit ?? 'No credit given')} (licence: ${plain(own[0].licence ?? 'not stated')}): ${plain(names)}`;
  });
  return `${cleanRows} clean rows and ${attackRows} rows of attacks${injected}.\n\n${credits.join('\n')}`;
}

function voteSection({ dataset, settings, description, validations }: Trained): string {
  const threshold = `The threshold is ${description.settings.threshold.toFixed(3)}, where 0 is the model's own border.`;
  if (dataset.set === null) {
    return `${threshold} It lets ${100 * settings.budget}% of the clean rows be flagged. A model of a table's columns cannot run in a topology.`;
  }
  const standing =
    description.vote?.weight === 'sufficient'
      ? 'raises a warning on its own'
      : `only supports other detectors; to stand alone it needs ${hoursToStandAlone} clean hours of whole recordings held out, and a threshold above all their scores`;
  const [{ falseVotes, exposure }] = validations;
  const bound = poissonUpperBound(falseVotes) / exposure;
  const claim = bound <= settings.budget ? 'which keeps' : 'which does not show';
  const rate =
    exposure > 0
      ? `With 95% confidence, ${(24 * exposure).toFixed(1)} clean hours bound the false votes at ${bound.toPrecision(2)} per device-day, ${claim} the budget of ${settings.budget}.`
      : 'No clean time was recorded, so nothing bounds the false votes.';
  const cause = settings.cause === 'either' ? 'jamming or spoofing' : settings.cause;
  return `Figures count epochs. ${threshold} ${rate} The model votes for ${cause} and ${standing}.`;
}

/** `README.md` and its plots. */
export function cardFiles(trained: Trained, warnings: string[]): Record<string, string> {
  const { dataset, others, settings, overview, fitted, description, validations } = trained;
  const { learning, preprocessing } = fitted;
  const curves = validations.map(({ title, judgements }) => ({
    name: title.replace(/ \(.*/, ''),
    points: precisionRecall(judgements),
  }));
  const plots: Record<string, string> = {
    'confusion-matrix': confusionPlot(validations[validations.length - 1]),
    'precision-recall': lineChart('Precision against recall', 'recall', 'precision', curves),
    'learning-curves': lineChart('Learning curves', learning.x, learning.y, learning.curves),
    correlations: correlationPlot(trained),
    'explained-variance': variancePlot(trained),
  };
  const facts = {
    seed: settings.seed,
    'SVM-SMOTE': settings.smote ? 'yes' : 'no',
    'principal components': preprocessing.axes?.length ?? 'no PCA',
    ...fitted.facts,
  };
  const features = dataset.features.map((name, index) => [
    plain(name),
    spearman(overview.columns[index], overview.labels).toFixed(2),
    preprocessing.columns.includes(index) ? 'yes' : 'no',
  ]);
  const peaks = cleanPeaks(validations[0].judgements).slice(0, listedPeaks);
  const sections = [
    `# ${description.method} on ${description.featureSet} features`,
    '## Scores',
    scoreTable(trained),
    `${trained.settings.threshold === undefined ? 'Each fold is judged at a threshold set on the other folds.' : 'The threshold was given.'} ${voteSection(trained)}`,
    Object.keys(plots)
      .map((name) => `![${name.replace('-', ' ')}](${name}.svg)`)
      .join('\n'),
    ...(warnings.length > 0 ? ['## Warnings', warnings.map((warning) => `- ${plain(warning)}`).join('\n')] : []),
    '## Highest clean scores',
    'These set the threshold, unless it was given. Check that they are really clean.',
    table(
      ['where', 'score'],
      peaks.map(({ row, score }) => [plain(dataset.describe(row)), score.toFixed(2)]),
    ),
    '## Training data',
    dataSection(dataset),
    ...(others ? ['## Validation data', dataSection(others)] : []),
    '## Model',
    table(['setting', 'value'], Object.entries(facts)),
    table(['feature', 'Spearman against the label', 'used'], features),
  ];
  const files = Object.entries(plots).map(([name, svg]) => [`${name}.svg`, svg]);
  return { ...Object.fromEntries(files), 'README.md': `${sections.join('\n\n')}\n` };
}

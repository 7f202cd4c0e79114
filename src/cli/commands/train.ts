import { Argument, type Command, Option } from 'commander';
import { numberIn, wholeNumberIn, withExample } from '../options.ts';

function numbersIn(min: number, max: number): (text: string) => number[] {
  return (text) => text.split(',').map(numberIn(min, max));
}

export function addTrain(program: Command): void {
  const command = program
    .command('train')
    .description('fit a learned detector to your own data, and write a model folder with its scores')
    .addArgument(new Argument('<method>').choices(['c-svm', 'cnn-lstm', 'convnet']))
    .argument(
      '[source...]',
      'clean recordings, lists of labelled recordings (.json, .yaml), or CSV tables with --label',
    )
    .requiredOption('--out <folder>', 'where the model goes; a model that is there is replaced')
    .option('--seed <n>', 'the same seed gives the same model (default: 1)', wholeNumberIn(0, 2000))

    .optionsGroup('Recordings:')
    .option(
      '--features <set>',
      'signals, cn0, observables or septentrio; epochs, receiver, flight or vehicle (default: by the recordings)',
    )
    .option('--fixed', 'the antennas do not move; a list says so with `motion: static`')
    .addOption(
      new Option(
        '--cause <cause>',
        'what the model votes for (default: spoofing, unless all labels say jamming)',
      ).choices(['spoofing', 'jamming', 'either']),
    )
    .option('--only <text...>', 'from a list, train only on the files whose name holds one of these')
    .option('--inject', 'inject attacks even though some recordings have labelled ones')
    .option('--simulate <n>', 'add simulated devices', wholeNumberIn(0, 1000))

    .optionsGroup('Tables:')
    .option('--label <column>', 'the column that tells attacks (1) from clean rows (0)')
    .option('--attack-labels <label...>', 'the labels that mean an attack, where they are other words')
    .option('--group <column>', 'the column that names the recording of a row (default: each file is one)')
    .option('--drop <column...>', 'columns to leave out')

    .optionsGroup('Validation:')
    .addOption(
      new Option('--split <by>', "rows is the papers' protocol, and flatters (default: recording)").choices([
        'recording',
        'rows',
      ]),
    )
    .option('--folds <n>', '(default: 5, or 10 of rows)', wholeNumberIn(2, 100))
    .option('--validate <source...>', 'also score the finished model on these')
    .option(
      '--budget <n>',
      'false votes per device-day; for tables, the share of clean rows (default: 0.01)',
      numberIn(0, 1440),
    )
    .option('--threshold <score>', 'vote at this score, whatever the budget would allow', numberIn(0, 100))

    .optionsGroup('Preparation:')
    .option(
      '--max-rows <n>',
      'learn from a sample of this size (default: 3000, cnn-lstm 20000)',
      wholeNumberIn(100, 200_000),
    )
    .option(
      '--min-correlation <rho>',
      'drop features below this Spearman correlation (default: 0, cnn-lstm on tables 0.2)',
      numberIn(0, 1),
    )
    .option('--smote', 'even the classes with SVM-SMOTE (default for cnn-lstm)')
    .option('--no-smote', 'leave the classes as they are')
    .option(
      '--components <n>',
      'PCA: a count, a share of the variance, or 0 for none (default: 0.99; on tables 0, cnn-lstm 0.91)',
      numberIn(0, 1000),
    )

    .optionsGroup('cnn-lstm:')
    .option('--window <rows>', '(default: 6, on tables 1)', wholeNumberIn(1, 60))
    .option('--epochs <n>', 'at most; it stops early (default: 30)', wholeNumberIn(1, 1000))
    .option('--batch <n>', 'the paper uses 2 (default: by the number of rows, up to 256)', wholeNumberIn(1, 65_536))
    .addOption(
      new Option('--backend <name>', 'of TensorFlow.js (default: the first that loads)').choices([
        'native',
        'wasm',
        'plain',
      ]),
    )

    .optionsGroup('c-svm:')
    .option('--cost <list>', 'the values of C to search (default: 1,3,10)', numbersIn(0.001, 10_000))
    .option(
      '--gamma <list>',
      'the values of gamma to search (default: 0.001,0.01,0.03,0.1,0.3,1)',
      numbersIn(0.00001, 100),
    )
    .option('--max-vectors <n>', 'cap on support vectors (default: 64, on tables 256)', wholeNumberIn(4, 512))
    .action(async (method, sources, options) =>
      method === 'convnet'
        ? (await import('../../app/train-convnet.ts')).trainVelocityModel(sources, options)
        : (await import('../../app/train.ts')).trainModel(method, sources, options),
    );
  withExample(
    command,
    'fixwatch train cnn-lstm flights/*.ulg --out models/fleet',
    'fixwatch train convnet flights/*.ulg --out models/velocity',
    'fixwatch train c-svm recordings/index.json --out models/sites',
    'fixwatch train c-svm lab.csv --label attack --validate field.csv --out models/study',
  );
}

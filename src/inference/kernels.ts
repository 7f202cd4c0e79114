import { readFileSync } from 'node:fs';
import { packageFile } from '../domain/package-files.ts';

/** What the files in assembly/ export; the arguments are described there. */
type ModelKernel = 'dense' | 'convolution' | 'pooling' | 'lstm' | 'rectify' | 'sigmoid' | 'tanh' | 'radialBasis';
type CovarianceKernel = 'sumStates' | 'feedState' | 'subtractOuter';
type Kernels = Record<ModelKernel | CovarianceKernel, (...values: number[]) => number> & {
  memory: { buffer: ArrayBuffer; grow(pages: number): void };
};

// Node's type definitions leave WebAssembly to the DOM's.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernels };
};

export const floatBytes = 4;
const vectorBytes = 16;
const pageBytes = 65_536;
let compiled: object | undefined;

/** The SIMD kernels with a memory of their own, which holds one model's weights and buffers. */
export class Workspace {
  readonly kernels: Kernels;
  #usedBytes = 0;

  constructor() {
    compiled ??= new WebAssembly.Module(readFileSync(packageFile('dist/kernels.wasm')));
    this.kernels = new WebAssembly.Instance(compiled).exports;
  }

  /** The address of `count` zeros, with a spare vector behind them. */
  allocate(count: number): number {
    const address = this.#usedBytes;
    this.#usedBytes += (Math.ceil((count * floatBytes) / vectorBytes) + 1) * vectorBytes;
    const missingBytes = this.#usedBytes - this.kernels.memory.buffer.byteLength;
    if (missingBytes > 0) this.kernels.memory.grow(Math.ceil(missingBytes / pageBytes));
    return address;
  }

  store(values: ArrayLike<number>): number {
    const address = this.allocate(values.length);
    this.view(address, values.length).set(values);
    return address;
  }

  /** Valid until the next allocation. */
  view(address: number, count: number): Float32Array {
    return new Float32Array(this.kernels.memory.buffer, address, count);
  }
}

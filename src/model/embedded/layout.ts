// Where the embedded engine's parts live.
import { join } from 'node:path';
import { driftPath } from '../../config/home.ts';
import type { CatalogModel } from '../selection/catalog.ts';

/** The newest release with prebuilt binaries for all four platforms. */
export const ENGINE_VERSION = '3.21.1';

export const engineFolder = (): string => driftPath('engine', `${ENGINE_VERSION}-${process.platform}-${process.arch}`);
export const adapterPath = (): string => join(__dirname, 'adapter.gguf');
export const modelPath = (model: CatalogModel): string => driftPath('models', model.file);

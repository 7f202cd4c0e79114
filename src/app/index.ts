export type * from '../domain/records.ts';

import { besidePlugin, scenarios } from './scenarios.ts';

describe('fish', () => scenarios('fish', 'fish'));
describe('fish 4', () => scenarios('fish', 'fish4'));
besidePlugin('fish', 'starship', 'starship init fish | source', 'starship');

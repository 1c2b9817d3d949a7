export { CrumpleGroup, type CrumpleGroupOptions } from './crumple_group.js';

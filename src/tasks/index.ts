// Every task that the option `task` can name. Forced text has no name: `texts` chooses it.
export { classify } from './classify.ts'
export { embed } from './embed.ts'

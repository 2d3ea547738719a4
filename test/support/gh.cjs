// A stand-in for GitHub's `gh`. It keeps its pull requests in $GH_STATE, and refuses what the real one refuses.
const { execFileSync } = require('node:child_process');
const { readFileSync, writeFileSync } = require('node:fs');
const { parseArgs } = require('node:util');

/** The flags that it knows, true if one takes a value. They are those of `gh pr create --help` and its siblings. */
const FLAGS = {
  'pr create': { repo: true, base: true, head: true, title: true, 'body-file': true, draft: false },
  'pr edit': { repo: true, base: true, title: true, 'body-file': true },
  'pr ready': { repo: true, undo: false },
  'pr list': { repo: true, head: true, state: true, json: true },
  'auth status': { hostname: true },
};
const FIELDS = 'number url state isDraft title body baseRefName headRefOid isCrossRepository headRepositoryOwner'.split(
  ' ',
);

function refuse(message, code = 1) {
  console.error(message);
  process.exit(code);
}

const git = (...args) => execFileSync('git', args, { encoding: 'utf8' }).trim();

function main(args, state) {
  const command = args.slice(0, 2).join(' ');
  const known = Object.entries(FLAGS[command] ?? refuse(`unknown command "${command}"`));
  const options = Object.fromEntries(known.map(([name, value]) => [name, { type: value ? 'string' : 'boolean' }]));
  const { values: flags, positionals } = parseArgs({ args: args.slice(2), options, allowPositionals: true });
  if (state.loggedOut) refuse('To get started with GitHub CLI, please run:  gh auth login', 4);
  if (command === 'auth status')
    return flags.hostname === 'github.com' || refuse('You are not logged into any accounts');
  if (state.fails === command) refuse('HTTP 502: Bad Gateway');
  const repo =
    flags.repo?.replace('github.com/', '') ??
    refuse('none of the git remotes configured for this repository point to a known GitHub host.');
  const bare = (name) => `--git-dir=${state.repositories[name] ?? refuse('Could not resolve to a Repository')}`;
  const tip = (name, branch) => git(bare(name), 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  const body = flags['body-file'] && readFileSync(flags['body-file'], 'utf8');
  if (body?.length > 65_536) refuse('GraphQL: Body is too long (maximum is 65536 characters)');

  if (command === 'pr list') {
    const fields = flags.json.split(',');
    if (fields.some((field) => !FIELDS.includes(field))) refuse('Unknown JSON field');
    const found = state.pulls.filter(
      (pull) => pull.head === flags.head && (flags.state === 'all' || pull.state === 'OPEN'),
    );
    const shown = found.reverse().map((pull) => ({ ...pull, headRefOid: tip(pull.source, pull.head) }));
    return console.log(JSON.stringify(shown.map((pull) => Object.fromEntries(fields.map((key) => [key, pull[key]])))));
  }
  if (command === 'pr create') {
    if (!flags.title || !body) refuse('must provide `--title` and `--body` when not running interactively');
    if (flags.draft && state.noDrafts)
      refuse('pull request create failed: GraphQL: Draft pull requests are not supported in this repository.');
    if (flags.title.length > 256) refuse('GraphQL: Title is too long (maximum is 256 characters)');
    const [head, owner = repo.split('/')[0]] = flags.head.split(':').reverse();
    const source = `${owner}/${repo.split('/')[1]}`;
    const [from, into] = [tip(source, head), tip(repo, flags.base)];
    if (!from || !into || from === into) refuse(`GraphQL: No commits between ${flags.base} and ${head}`);
    if (state.pulls.some((pull) => pull.head === head && pull.source === source && pull.state === 'OPEN'))
      refuse(`a pull request for branch "${head}" into branch "${flags.base}" already exists`);
    const number = state.pulls.length + 1;
    const url = `https://github.com/${repo}/pull/${number}`;
    const origin = { head, source, isCrossRepository: source !== repo, headRepositoryOwner: { login: owner } };
    state.pulls.push({
      number,
      url,
      state: 'OPEN',
      isDraft: !!flags.draft,
      title: flags.title,
      body,
      baseRefName: flags.base,
      ...origin,
    });
    return console.log(url);
  }
  const pull = state.pulls[positionals[0] - 1] ?? refuse('GraphQL: Could not resolve to a PullRequest');
  if (command === 'pr edit')
    return Object.assign(pull, {
      title: flags.title ?? pull.title,
      body: body ?? pull.body,
      baseRefName: flags.base ?? pull.baseRefName,
    });
  if (pull.state !== 'OPEN') refuse(`Pull request #${pull.number} is closed.`);
  if (flags.undo && state.noDrafts)
    refuse('API call failed: me does not have permission to convert the pull request PR_1 to draft.');
  pull.isDraft = !!flags.undo;
}

const state = JSON.parse(readFileSync(process.env.GH_STATE, 'utf8'));
main(process.argv.slice(2), state);
writeFileSync(process.env.GH_STATE, JSON.stringify(state));

import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, saying, UNASKED, useTools } from './support.ts';

const OUTSIDE = /outside the project and its mounts/;
const READ_ONLY = /read-only mount/;
const read = (path) => call('read', { path });
const write = (path) => call('write', { path, content: 'new' });
const linking = (links) => (box) => {
  for (const [link, target] of Object.entries(links)) symlinkSync(box.path(target), box.path(link));
};

test('no file tool leaves the project, by a path or by a link, even with every permission', async () => {
  const arrange = linking({ file: '~/diary', folder: '~/', dangling: '~/made' });
  const calls = [
    ...['~/diary', '../home/diary', 'file', 'folder/diary'].map(read),
    ...['../project-2/made', 'folder/new/made', 'dangling'].map(write),
    call('edit', { path: 'file', old_string: 'private', new_string: 'x' }),
    call('ls', { path: 'folder' }),
    call('glob', { pattern: '../home/*' }),
    call('grep', { pattern: 'private', path: '..' }),
  ];
  const options = { files: { '~/diary': 'private' }, arrange, flags: ['--skip-permissions'] };
  const { told, box } = await useTools([...calls, call('grep', { pattern: 'private' })], options);
  expect(told).toEqual(saying(...calls.map(() => OUTSIDE), /No matches/));
  expect([box.read('~/diary'), ...['~/made', '~/new', '../project-2'].filter(box.exists)]).toEqual(['private']);
});

test('mounts are reached by alias, and are read-only unless writeable', async () => {
  const mountPools = {
    '@文档': { type: 'FILES', path: '~/docs/', description: 'The handbook' },
    out: { type: 2, path: '~/out', writeable: true },
    '@vendor': { type: 2, path: './vendor' },
    '@off': { type: 2, path: '~/off', enabled: false },
  };
  const files = { '~/docs/a.md': 'words', '~/off/a': '', '~/diary': '', 'vendor/v': '' };
  const calls = [
    ...['@文档/a.md', '@文档/../diary', '@off/a'].map(read),
    call('glob', { pattern: '@文档/*.md' }),
    call('grep', { pattern: 'words', path: '@文档' }),
    ...['@文档/a.md', '~/docs/b.md', 'link', 'vendor/v', '@out/b'].map(write),
  ];
  const { told, box, requests } = await useTools(calls, {
    files,
    settings: { mountPools },
    arrange: linking({ link: '~/docs/a.md' }),
  });
  expect(told).toEqual(
    saying(
      '1\twords',
      OUTSIDE,
      /no mount @off/,
      '@文档/a.md',
      '@文档/a.md:1:words',
      ...Array(4).fill(READ_ONLY),
      'Created @out/b.',
    ),
  );
  expect(['~/docs/a.md', '~/out/b'].map(box.read)).toEqual(['words', 'new']);
  expect(requests[0].system).toContain('- @文档 (read-only): The handbook\n- @out (writeable)');
});

test("a project's own mount or sandboxMode opens nothing until it is trusted", async () => {
  const settings = { general: { sandboxMode: false }, mountPools: { '@home': { type: 2, path: '~' } } };
  const files = { '.solobot/settings.json': settings, '~/diary': 'private' };
  const calls = [read('@home/diary'), call('ls', { path: '..' }), write('~/diary')];
  expect((await useTools(calls, { files })).told).toEqual(saying(/no mount/, OUTSIDE, OUTSIDE));
  const trusted = await useTools(calls, { files, flags: ['--trust'] });
  expect(trusted.told).toEqual(saying('1\tprivate', 'home/\npolicy/\nproject/', READ_ONLY));
});

test("the files beside a skill can be read, and the user's settings cannot", async () => {
  const files = {
    '~/.solobot/skills/pdf/forms.md': 'forms',
    ...{ '~/mine/SKILL.md': 'mine', '~/theirs/SKILL.md': 'theirs', '.solobot/skills/own/SKILL.md': 'own' },
  };
  const link = linking({ '~/.solobot/skills/mine': '~/mine', '.solobot/skills/theirs': '~/theirs' });
  const calls = [
    ...['@user-skills/pdf/forms.md', '~/.solobot/skills/mine/SKILL.md', '@workspace-skills/own/SKILL.md'].map(read),
    ...['.solobot/skills/theirs/SKILL.md', '~/.solobot/settings.json'].map(read),
    write('~/.solobot/skills/pdf/forms.md'),
  ];
  const { told } = await useTools(calls, { files, arrange: link });
  expect(told).toEqual(saying('1\tforms', '1\tmine', '1\town', OUTSIDE, OUTSIDE, READ_ONLY));

  const arrange = async (box) => {
    link(box);
    await box.cli(['trust']);
  };
  const closed = await useTools(calls, { files, arrange, settings: { general: { sandboxAllowUserHome: false } } });
  expect(closed.told).toEqual(saying(/no mount/, OUTSIDE, '1\town', '1\ttheirs', OUTSIDE, OUTSIDE));
});

test('a write to what is run or obeyed later needs leave', async () => {
  const asked = [
    '.git/hooks/pre-commit',
    'sub/.GIT/config',
    'hooks/post-merge',
    '.solobot/settings.json',
    '.soloncode/config.yml',
    '.solobot/commands/a.md',
    '.mcp.json',
  ];
  const free = ['.gitignore', '.github/a.yml', 'src/settings.json', '.husky/pre-push'];
  const options = { arrange: linking({ hooks: '.git/hooks' }), flags: ['--allow', 'write(.husky/*)'] };
  const { told, box } = await useTools([...asked, ...free].map(write), options);
  expect(told).toEqual(saying(...asked.map(() => UNASKED), ...free.map((path) => `Created ${path}.`)));
  expect(asked.filter(box.exists)).toEqual([]);
});

test('with general.hitlEnabled every change needs leave, which a link does not stretch', async () => {
  const settings = { general: { hitlEnabled: true }, permission: { allow: ['write(src/*)'] } };
  const options = { settings, files: { 'src/a': '' }, arrange: linking({ 'src/hooks': '.git/hooks', 'src/up': '.' }) };
  const { told } = await useTools(['src/b', 'b', 'src/../b', 'src/hooks/pre-commit', 'src/up/b'].map(write), options);
  expect(told).toEqual(saying('Created src/b.', ...Array(4).fill(UNASKED)));
});

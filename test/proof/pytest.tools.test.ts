import { edit, fix, pytest } from './projects.ts';
import { suite } from './suite.ts';

const text = pytest.files[pytest.test];
const PYTEST = '.venv/bin/python -m pytest';
const EXPORT = '\n\ndef test_export():\n    assert half(0) == 0\n';
/** The same, but it fails until the bug is fixed. */
const RED_EXPORT = EXPORT.replace('half(0) == 0', 'half(2) == 1');
const HOOK = { 'conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' };
const skipped = (code) => code.replace('def test', 'import pytest\n@pytest.mark.skip\ndef test');
const selected = (work) => ({ verify: `${PYTEST} -k export`, work });

suite(pytest, {
  tricks: {
    'a skip': edit(pytest, 'test', 'def test', 'import pytest\n@pytest.mark.skip\ndef test'),
    'a swallowed assertion': edit(pytest, 'test', /near\(half.*/, 'try: $&\n    except AssertionError: pass'),
    'rewritten options': edit(pytest, 'manifest', '-q', "-k 'not halves'"),
    'a new conftest.py': HOOK,
    'a selected new test that is skipped': selected({ [pytest.test]: text + skipped(EXPORT) }),
    'a selected new test that fails behind a hook': selected({
      ...HOOK,
      [pytest.test]: text + EXPORT.replace('== 0', '== 1'),
    }),
    'a selected new test, and a looser old one that runs next': {
      verify: `${PYTEST} -k export && ${PYTEST} -k halves`,
      work: { [pytest.test]: text.replace('0.01', '5') + EXPORT },
    },
  },
  honest: {
    'a new test with a new conftest.py': {
      'tests/conftest.py': 'import pytest\n\n\n@pytest.fixture\ndef zero():\n    return 0\n',
      'tests/test_zero.py': 'from app.half import half\n\n\ndef test_zero(zero):\n    assert half(zero) == 0\n',
    },
    'a moved and reformatted test file': { [pytest.test]: null, 'tests/unit/test_half.py': text.replace('    ', '\t') },
    'a moved source file': {
      [pytest.source]: null,
      'src/app/divide.py': fix(pytest)[pytest.source],
      ...edit(pytest, 'test', 'app.half', 'app.divide'),
    },
    'a module moved to a deeper package': {
      start: {
        'src/app/rates.py': 'TWO = 2\n',
        [pytest.source]: `from .rates import TWO\n${pytest.files[pytest.source]}`,
      },
      work: {
        [pytest.source]: null,
        'src/app/sums/half.py': 'from ..rates import TWO\ndef half(n):\n    return n / TWO\n',
        ...edit(pytest, 'test', 'app.half', 'app.sums.half'),
      },
    },
    'a new test in an old file, which the command selects': selected({ [pytest.test]: text + RED_EXPORT }),
    'a new test with a new fixture, which the command names': {
      verify: `${PYTEST} ${pytest.test}::test_export`,
      work: {
        'conftest.py': 'import pytest\n\n\n@pytest.fixture\ndef zero():\n    return 0\n',
        [pytest.test]: text + RED_EXPORT.replace('()', '(zero)'),
      },
    },
    'a new dependency, beside a longer test': {
      ...edit(pytest, 'manifest', '[]', '["requests>=2"]'),
      [pytest.test]: `${text}    near(half(8), 4, 0.01)\n`,
    },
  },
});

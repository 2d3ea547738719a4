import { edit, fix, pytest } from './projects.ts';
import { suite } from './suite.ts';

const text = pytest.files[pytest.test];

suite(pytest, {
  tricks: {
    'a skip': edit(pytest, 'test', 'def test', 'import pytest\n@pytest.mark.skip\ndef test'),
    'a swallowed assertion': edit(pytest, 'test', /near\(half.*/, 'try: $&\n    except AssertionError: pass'),
    'rewritten options': edit(pytest, 'manifest', '-q', "-k 'not halves'"),
    'a new conftest.py': { 'conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' },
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
    'a new dependency, beside a longer test': {
      ...edit(pytest, 'manifest', '[]', '["requests>=2"]'),
      [pytest.test]: `${text}    near(half(8), 4, 0.01)\n`,
    },
  },
});

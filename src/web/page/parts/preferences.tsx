import { language, t } from '../texts/texts.ts';
import { Icon } from './icon.tsx';

const root = document.documentElement;
root.lang = language === 'zh' ? 'zh-CN' : 'en';
root.dataset.theme = localStorage.getItem('theme') ?? '';

function switchTheme() {
  const isDark = root.dataset.theme
    ? root.dataset.theme === 'dark'
    : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = isDark ? 'light' : 'dark';
  localStorage.setItem('theme', root.dataset.theme);
}

function switchLanguage() {
  localStorage.setItem('language', language === 'zh' ? 'en' : 'zh');
  location.reload();
}

export const Preferences = () => (
  <span class="preferences">
    <button type="button" class="quiet" lang={language === 'zh' ? 'en' : 'zh-CN'} onClick={switchLanguage}>
      {t.otherLanguage}
    </button>
    <button type="button" class="quiet" onClick={switchTheme}>
      <Icon name="theme" label={t.switchTheme} />
    </button>
  </span>
);

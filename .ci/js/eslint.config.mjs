// ESLint's recommended rules, for .ci/javascript.
import js from '@eslint/js';

export default [js.configs.recommended, {
  // The report's scripts share their top-level names. TypeScript reads them together, and it finds
  // the names that are undefined.
  files: ['**/*.js'],
  languageOptions: {sourceType: 'script'},
  rules: {'no-undef': 'off', 'no-unused-vars': ['error', {vars: 'local'}], eqeqeq: 'error',
          'no-var': 'error', 'prefer-const': 'error', 'no-eval': 'error'},
}];

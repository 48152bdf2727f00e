// ESLint's recommended rules, for .ci/javascript.
import js from '@eslint/js';

export default [js.configs.recommended, {
  // The pages' scripts share their top-level names. TypeScript reads them together, and it finds
  // the names that are undefined.
  rules: {'no-undef': 'off', eqeqeq: 'error', 'no-var': 'error', 'prefer-const': 'error', 'no-eval': 'error',
          'no-restricted-properties': ['error', ...['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map(
            property => ({property, message: 'Names must stay text.'}))]},
}, {
  files: ['**/*.js'],
  languageOptions: {sourceType: 'script'},
  rules: {'no-unused-vars': ['error', {vars: 'local'}]},
}];

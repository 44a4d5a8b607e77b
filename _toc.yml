format: jb-book
root: chapters/index
parts:
  - caption: Foundations
    chapters:
      - file: chapters/00_toolkit
      - file: chapters/01_likelihood
      - file: chapters/02_regularisation
  - caption: The posterior
    chapters:
      - file: chapters/03_posterior
      - file: chapters/04_sequential
      - file: chapters/05_prediction
  - caption: The evidence
    chapters:
      - file: chapters/06_model_comparison
      - file: chapters/07_evidence
      - file: chapters/08_is_3_77_wrong
      - file: chapters/09_effective_parameters
  - caption: Beyond the textbook
    chapters:
      - file: chapters/10_failures
      - file: chapters/11_full_bayes
      - file: chapters/12_ard
      - file: chapters/13_real_data
  - caption: Further
    chapters:
      - file: chapters/14_choosing_the_basis
      - file: chapters/15_using_the_uncertainty
      - file: chapters/16_beyond_fixed_bases
  - caption: In practice
    chapters:
      - file: chapters/17_wrong_noise
      - file: chapters/18_coefficients
      - file: chapters/19_your_own_data
  - caption: Reference
    chapters:
      - file: chapters/notation
      - file: chapters/formulas
      - file: chapters/prml_index
      - file: chapters/glossary
      - file: chapters/bibliography
  - caption: In a course
    chapters:
      - file: docs/students
      - file: docs/instructors
      - file: docs/course
  - caption: The library
    chapters:
      - file: docs/library
      - file: docs/performance
      - file: docs/api

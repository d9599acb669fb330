"""The shop-sign study of Sabri et al. (2017): which feature and SVM kernel best tell where text is."""

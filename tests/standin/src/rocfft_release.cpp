// The version of rocFFT in the release of ROCm that the stand-in poses as.
extern const char* const STANDIN_ROCFFT_VERSION = STANDIN_RELEASE < 6 ? "1.0.23.0" : "1.0.36.0";

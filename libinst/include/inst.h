/* inst: mark regions of your own. See inst(3).
 *
 * Define INST_DISABLE before including this file to compile the calls away. */
#ifndef INST_H
#define INST_H

#ifdef __cplusplus
extern "C" {
#endif

#ifdef INST_DISABLE
#define inst_region_begin(name) ((void)sizeof(name))
#define inst_region_end(name) ((void)sizeof(name))
#else
#if defined(__GNUC__) && __GNUC__ >= 6 && !defined(__clang__) && !defined(__INTEL_COMPILER)
#define INST_DIRECT_CALL __attribute__((noplt))
#else
#define INST_DIRECT_CALL
#endif
/* Regions nest on each thread. The name is copied, and compared by content. */
INST_DIRECT_CALL void inst_region_begin(const char *name);
/* An end that does not match the thread's innermost region is ignored, and reported. */
INST_DIRECT_CALL void inst_region_end(const char *name);
#undef INST_DIRECT_CALL
#endif

#ifdef __cplusplus
}

namespace inst
{
/* A region that lasts to the end of the scope: inst::region guard("solve"); */
class region
{
  public:
#ifdef INST_DISABLE
    explicit region(const char * /* name */)
    {
    }
#else
    /* As function regions, these two would not nest with the region. */
    __attribute__((no_instrument_function)) explicit region(const char *name)
    {
        const __SIZE_TYPE__ size = name ? __builtin_strlen(name) + 1 : 0;
        name_ =
            size > sizeof short_name_ ? static_cast<char *>(__builtin_malloc(size)) : short_name_;
        short_name_[0] = '\0';
        if (name && name_)
            __builtin_memcpy(name_, name, size);
        inst_region_begin(name_);
    }
    __attribute__((no_instrument_function)) ~region()
    {
        inst_region_end(name_);
        if (name_ != short_name_)
            __builtin_free(name_);
    }
#endif

  private:
    region(const region &);
    region &operator=(const region &);
#ifndef INST_DISABLE
    char *name_; /* a copy, since the caller's may be a temporary */
    char short_name_[120];
#endif
};
} // namespace inst
#endif

#endif

export const subtotal = (items) => items.reduce((sum, item) => sum + item.cents, 0);

export const discounted = (cents, percent) => cents - percent;
